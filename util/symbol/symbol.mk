# libdebuginfod and libarchive are not linked: see loaded_library.h.
PACKAGES_build += libdw-dev libelf-dev libiberty-dev libdebuginfod-dev libarchive-dev zlib1g-dev \
	liblzma-dev libisal-dev
LIBS += -ldw -lelf -liberty -lz -llzma -lisal -ldl
