#!/bin/sh
# Compiles and runs the tests without Maven, which needs a network.
set -e
# A short run ends before the optimising compiler and a parallel collector would pay for themselves.
quick="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
junit="$CONDA_PREFIX/libexec/junit5/junit-platform-console-standalone.jar"
rm -rf target/classes
javac $(printf -- '-J%s ' $quick) -cp "$junit" -d target/classes $(find src/main "${1:-src/test}" -name '*.java')
java $quick -jar "$junit" execute -cp target/classes --scan-classpath --include-engine junit-jupiter \
    --disable-banner --disable-ansi-colors
