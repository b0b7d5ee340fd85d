# libdebuginfod is loaded at run time, and only when it is wanted: it brings curl and TLS with it.
PACKAGES_build += libdw-dev libelf-dev libiberty-dev libdebuginfod-dev zlib1g-dev
LIBS += -ldw -lelf -liberty -lz -ldl
