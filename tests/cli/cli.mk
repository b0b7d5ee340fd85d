PACKAGES_check += jq zsh zstd
