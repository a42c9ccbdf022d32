# The targets that people type.

.PHONY: all clean
all: binaries

clean:
	rm -rf build
