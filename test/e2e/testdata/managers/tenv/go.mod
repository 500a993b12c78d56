// steadyplan knows tenv by its module, so this imitation has that name.
module github.com/tofuutils/tenv/v4

go 1.26
