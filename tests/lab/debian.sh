# SPDX-License-Identifier: MIT OR Apache-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # Variables come from the files that tests/lab/provision reads first.
# Debian packages of any suite and architecture, unpacked and never installed.

# The mirror that this machine's own apt sources name for the archive with this label.
mirror_of() {
	local mirror
	# shellcheck disable=SC2016 # apt expands the variable.
	mirror=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
	[[ -n $mirror ]] || die "apt knows no '$1' archive: add it to the sources and run apt-get update"
	echo "$mirror"
}

# use_suite SUITE [ARCH [deb-src]]: points apt-get and apt-cache, for the rest of this recipe,
# at a private state that is removed when the recipe ends.
use_suite() {
	local suite=$1 arch=${2:-amd64} type=${3:-deb} sources
	local signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	sources="$type $signed $(mirror_of Debian) $suite main"
	if [[ $suite == bookworm ]]; then
		sources+=$'\n'"$type $signed $(mirror_of Debian-Security) $suite-security main"
	fi
	apt_state=$(mktemp -d)
	trap 'rm -rf "$apt_state"' EXIT
	mkdir -p "$apt_state"/{parts,lists/partial,cache/archives/partial}
	echo "$sources" >"$apt_state/sources.list"
	cat >"$apt_state/apt.conf" <<-END
		Dir::Etc::SourceList "$apt_state/sources.list";
		Dir::Etc::SourceParts "$apt_state/parts";
		Dir::State::Lists "$apt_state/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$apt_state/cache";
		APT::Architecture "$arch";
		APT::Architectures "$arch";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	END
	# A private file's settings come before apt.conf.d, whose hooks clean the machine's own cache.
	echo '#clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;' >"$apt_state/last.conf"
	export APT_CONFIG=$apt_state/apt.conf
	apt-get -c "$apt_state/last.conf" --error-on=any update
}

# unpack PACKAGE...: into the current folder. Records the first one's version.
unpack() {
	local package deb
	for package; do
		(cd "$apt_state" && apt-get download "$package")
		deb=$(echo "$apt_state/${package%%=*}"_*.deb)
		dpkg-deb -x "$deb" .
		[[ $package != "$1" ]] || dpkg-deb -f "$deb" Version >"$cache/state/${PWD##*/}.version"
	done
}

# The Debian version of the package that an entry was unpacked from.
package_version() { cat "$cache/state/${1##*/}.version"; }

# The upstream part of that.
upstream_version() { package_version "$1" | cut -d- -f1; }

# dependencies PACKAGE PATTERN
dependencies() { apt-cache depends --important "$1" | awk '{ print $2 }' | grep -E "$2" | sort -u; }
