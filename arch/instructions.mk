LIBS += -lZydis
PACKAGES_build += libzydis-dev
