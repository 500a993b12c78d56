# filemd5 hashes the old archive at plan time. The data source waits for a build step,
# and writes a new archive during the apply.

terraform {
  required_providers {
    archive = { source = "hashicorp/archive", version = "2.8.0" }
    local   = { source = "hashicorp/local", version = "2.9.0" }
    null    = { source = "hashicorp/null", version = "3.3.0" }
  }
}

variable "step" {
  type    = number
  default = 1
}

resource "local_file" "build" {
  filename = "${path.module}/build/main.txt"
  content  = "release ${var.step}"
}

data "archive_file" "code" {
  type        = "zip"
  source_dir  = "${path.module}/build"
  output_path = "${path.module}/code.zip"
  depends_on  = [local_file.build]
}

resource "null_resource" "upload" {
  count = var.step - 1
  triggers = {
    md5 = filemd5(data.archive_file.code.output_path)
  }
}
