# A network, a group of instances and what they may use.
#
#   step 2: more and larger instances, and a new tag    step 3: another subnet, port and permission

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  max_retries                 = 5 # moto may fail its first concurrent requests

  endpoints {
    autoscaling = "http://127.0.0.1:5000"
    ec2         = "http://127.0.0.1:5000"
    iam         = "http://127.0.0.1:5000"
    logs        = "http://127.0.0.1:5000"
    sts         = "http://127.0.0.1:5000"
  }

  default_tags {
    tags = { Service = "shop" }
  }
}

variable "step" { default = 1 }

locals {
  zones = var.step >= 3 ? { a = 0, b = 1, c = 2 } : { a = 0, b = 1 }
  ports = var.step >= 3 ? [443, 8443] : [443]
  tags  = var.step >= 2 ? { Team = "payments", Tier = "gold" } : { Team = "payments" }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = local.tags
}

resource "aws_subnet" "private" {
  for_each = local.zones

  vpc_id            = aws_vpc.main.id
  availability_zone = "us-east-1${each.key}"
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, each.value)
  tags              = merge(local.tags, { Name = "private-${each.key}" })
}

resource "aws_security_group" "app" {
  name   = "app"
  vpc_id = aws_vpc.main.id
  tags   = local.tags

  dynamic "ingress" {
    for_each = local.ports
    content {
      protocol    = "tcp"
      from_port   = ingress.value
      to_port     = ingress.value
      cidr_blocks = [aws_vpc.main.cidr_block]
    }
  }
}

resource "aws_cloudwatch_log_group" "app" {
  name              = "/shop/app"
  retention_in_days = var.step >= 2 ? 30 : 7
}

resource "aws_iam_role" "app" {
  name = "app"
  tags = local.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

data "aws_iam_policy_document" "logs" {
  statement {
    actions   = var.step >= 3 ? ["logs:CreateLogStream", "logs:PutLogEvents"] : ["logs:PutLogEvents"]
    resources = ["${aws_cloudwatch_log_group.app.arn}:*"]
  }
}

resource "aws_iam_role_policy" "logs" {
  name   = "logs"
  role   = aws_iam_role.app.id
  policy = data.aws_iam_policy_document.logs.json
}

resource "aws_iam_instance_profile" "app" {
  name = "app"
  role = aws_iam_role.app.name
}

resource "aws_launch_template" "app" {
  name                   = "app"
  image_id               = "ami-12c6146b"
  instance_type          = var.step >= 2 ? "t3.small" : "t3.micro"
  vpc_security_group_ids = [aws_security_group.app.id]
  user_data              = base64encode("LOG_GROUP=${aws_cloudwatch_log_group.app.name}")

  iam_instance_profile {
    arn = aws_iam_instance_profile.app.arn
  }
}

# Its size changes in each step. If the template's version were its only change,
# what-if would widen a capacity reservation preference, which moto leaves null.
resource "aws_autoscaling_group" "app" {
  name                      = "app"
  vpc_zone_identifier       = [for subnet in aws_subnet.private : subnet.id]
  min_size                  = 0
  max_size                  = 2 * var.step
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.app.id
    version = aws_launch_template.app.latest_version
  }
}

output "subnet_ids" {
  value = { for zone, subnet in aws_subnet.private : zone => subnet.id }
}
