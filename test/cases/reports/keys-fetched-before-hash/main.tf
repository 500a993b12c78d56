# One resource fetches a file anew during the apply, and another is triggered by that
# file's hash.

terraform {
  required_providers {
    null = { source = "hashicorp/null", version = "3.3.0" }
  }
}

resource "null_resource" "fetch" {
  provisioner "local-exec" {
    command = "echo second >keys.txt"
  }
}

resource "null_resource" "install" {
  count      = fileexists("keys.txt") ? 1 : 0
  triggers   = { keys = filemd5("keys.txt") }
  depends_on = [null_resource.fetch]
}
