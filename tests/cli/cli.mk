PACKAGES_check += zsh
