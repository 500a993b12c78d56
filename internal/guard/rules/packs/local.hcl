# These types have no update: any new content replaces the file. That deletes it
# and runs its provisioners again, so only the user can allow it. They are listed
# here so that "steadyplan bundle" can point to the setting.

file_resources {
  provider = "hashicorp/local"
  resource = ["local_file", "local_sensitive_file"]
}
