LIBS += -ltraceevent
PACKAGES_build += libtraceevent-dev
