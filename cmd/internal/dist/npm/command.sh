#!/bin/sh
# This becomes the native PROGRAM, in the same process, so signals, input and the exit code need no passing on.
# It is not written for Node.js, whose start alone takes many times as long as a whole hook.
uah_scope=@universal-agent-harness

# Where a package manager usually puts things, the one platform package is found with no other process.
for uah_package in "${0%/*}/../lib/node_modules/$uah_scope/uah" "${0%/*}/../$uah_scope/uah" "${0%/*}/.."; do
	[ "$0" -ef "$uah_package/bin/PROGRAM" ] && [ -f "$uah_package/package.json" ] || continue
	uah_found=0
	for uah_folder in "$uah_package/node_modules/$uah_scope"/uah-*/bin "$uah_package"/../uah-*/bin; do
		[ -d "$uah_folder" ] && uah_found=$((uah_found + 1)) uah_programs=$uah_folder
	done
	[ "$uah_found" != 1 ] || exec "$uah_programs/PROGRAM" "$@"
done

# Anywhere else, it is looked for by its name, as Node.js would.
case $(uname -s) in Linux) uah_name=uah-linux ;; Darwin) uah_name=uah-darwin ;; *) uah_name=uah-win32 ;; esac
case $(uname -m) in aarch64 | arm64) uah_name=$uah_name-arm64 ;; *) uah_name=$uah_name-x64 ;; esac
uah_folder=$(readlink -f "$0")
while [ "$uah_folder" != "${uah_folder%/*}" ]; do
	uah_folder=${uah_folder%/*}
	uah_programs=$uah_folder/node_modules/$uah_scope/$uah_name/bin
	[ ! -d "$uah_programs" ] || exec "$uah_programs/PROGRAM" "$@"
done

echo "uah: error: the package $uah_scope/$uah_name, which holds PROGRAM for this machine, is not installed" >&2
echo "next: install $uah_scope/uah again, without --omit=optional" >&2
# This is a shell's code for a missing program. With 2, a hook would refuse every stop.
exit 127
