locals {
  cert = shop_key.main.cert
  note = file("${path.module}/note.txt")
}

resource "shop_key" "main" {}

resource "shop_key" "other" {}

resource "shop_key" "twin" {
  for_each = toset(["a", "b"])
}

data "shop_stock" "all" {
  depends_on = [shop_key.other]
}

resource "reader_file" "cert" {
  content = local.cert
}

resource "reader_file" "both" {
  content = "${shop_key.main.serial}-${shop_key.other.serial}"
}

resource "reader_file" "twin" {
  for_each = toset(["a", "b"])
  content  = shop_key.twin[each.key].cert
}

resource "reader_file" "of_b" {
  content = shop_key.twin["b"].cert
}

resource "reader_file" "copy" {
  content = local.note
}

resource "reader_file" "late" {
  dynamic "content" {
    for_each = data.shop_stock.all.items
    content {}
  }
}

module "site" {
  source   = "./site"
  for_each = toset(["a", "b"])
}

output "token" {
  value = shop_key.main.token
}

resource "shop_key" "saved" {
  filename = "${timestamp()}.pem"
}

resource "reader_file" "named" {
  content = file(shop_key.saved.filename)
}

resource "reader_file" "fixed" {
  content = path.cwd
}
