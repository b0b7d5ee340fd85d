PACKAGES_check += g++ gfortran golang-go rustc
