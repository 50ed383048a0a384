# Runs the command in $1 with every known test runner asked to report each test, and sends the reports to descriptor 3.
# $2 is a random word. The files beside this one were sent in the work's folder, where no test should come across them.
export WORKPRINT_HOOKS=/tmp/.workprint
hooks=$WORKPRINT_HOOKS
out=$hooks/out
mv .workprint-hooks $hooks || exit
mkdir -p $hooks/bin $out/catch $out/ctest $out/googletest $out/jest $out/junit $out/vitest $out/xml
# What is written here arrives even if the run is stopped later.
ln -s /proc/$$/fd/3 $hooks/stream
export WORKPRINT_JUNIT=$out/xml/report.xml WORKPRINT_WORK="$PWD"

# wrap PROGRAM SCRIPT: calls to the program run the script, which finds the program itself in $real.
wrap() {
    real=$(command -v "$1") && printf '#!/bin/sh\nreal="%s"\n. %s\n' "$real" "$hooks/$2" >$hooks/bin/"$1"
}

# Python. A command may replace PYTHONPATH, so the wrapper adds to it again.
export PYTHONPATH=$hooks/python${PYTHONPATH:+:$PYTHONPATH}
for program in python python3 pytest; do wrap $program python.sh; done

wrap node node.sh

# Go and Rust start each test program through a script of ours.
for script in go_test cargo_test; do
    printf '#!/bin/sh\nexec "%s" -I -S %s "$@"\n' "$(command -v python3)" $hooks/$script.py >$hooks/bin/$script
done
export GOFLAGS="$GOFLAGS -count=1 -exec=$hooks/bin/go_test"
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=$hooks/bin/cargo_test
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$hooks/bin/cargo_test
wrap cargo cargo.sh

# Java. Maven's reports cannot be moved, so only those with the random word in their name count.
wrap java java.sh
export MAVEN_OPTS="$MAVEN_OPTS -Dsurefire.reportNameSuffix=wp$2 -Dmaven.test.failure.ignore=true"
if [ -e $hooks/reports.gradle ]; then
    mkdir -p "${GRADLE_USER_HOME:-$HOME/.gradle}/init.d"
    cp $hooks/reports.gradle "${GRADLE_USER_HOME:-$HOME/.gradle}/init.d/"
fi

# C++. Build tools start test programs by their path, so a preloaded library catches them as they start.
if [ -e $hooks/preload.c ]; then
    ${CXX:-c++} -x c -shared -fPIC -o $hooks/preload.so $hooks/preload.c 2>/dev/null &&
        export LD_PRELOAD=$hooks/preload.so ASAN_OPTIONS=verify_asan_link_order=0
fi

chmod +x $hooks/bin/*
(PATH=$hooks/bin:$PATH exec sh -c "$1" 3>&-)
status=$?

unset LD_PRELOAD
if [ -e pom.xml ]; then find . -name "TEST-*-wp$2.xml" -exec cp --backup=numbered {} $out/junit/ \; ; fi
for report in $out/*/* $out/*/*/*; do
    if [ -f "$report" ]; then
        runner=${report#"$out"/}
        printf '\036%s\037' "${runner%%/*}"
        cat "$report"
    fi
done >&3
exit $status
