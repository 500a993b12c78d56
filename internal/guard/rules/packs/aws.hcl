rule "provider-tags" {
  provider   = "hashicorp/aws"
  resource   = "aws_*"
  attributes = ["tags_all"]
  on         = ["create", "update"]
  reason     = "tags_all is made from the provider's default_tags and ignore_tags, which are not known yet."

  when {
    provider_unknown = ["default_tags", "ignore_tags"]
  }
}

rule "launch-template-latest" {
  provider   = "hashicorp/aws"
  resource   = "aws_launch_template"
  attributes = ["latest_version"]
  reason     = "A new description makes a new version, which the provider's plan overlooks."

  when {
    changed = ["description"]
  }
}

rule "launch-template-default" {
  provider   = "hashicorp/aws"
  resource   = "aws_launch_template"
  attributes = ["default_version"]
  reason     = "A new description makes a new version, and update_default_version makes that the default."

  when {
    changed = ["description"]
    equals  = { update_default_version = true }
  }
}

rule "table-stream" {
  provider   = "hashicorp/aws"
  resource   = "aws_dynamodb_table"
  attributes = ["stream_arn", "stream_label"]
  reason     = "Switching a stream on, or changing what it carries, makes a new one."

  when {
    changed = ["stream_enabled", "stream_view_type"]
  }
}
