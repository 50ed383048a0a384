# node:test refuses to start unless each reporter has a destination, so the command's own reporters give way to ours.
skip=
for argument; do
    shift
    case $skip$argument in
    --test-reporter | --test-reporter-destination) skip=1 ;;
    --test-reporter=* | --test-reporter-destination=*) ;;
    *) if [ -z "$skip" ]; then set -- "$@" "$argument"; fi; skip= ;;
    esac
done
case $NODE_OPTIONS in
*/tmp/.workprint/*) ;;
*)
    NODE_OPTIONS="$NODE_OPTIONS --require=/tmp/.workprint/node_arguments.cjs"
    NODE_OPTIONS="$NODE_OPTIONS --test-reporter=/tmp/.workprint/node_reporter.cjs --test-reporter-destination=stdout"
    export NODE_OPTIONS
    ;;
esac
exec "$real" "$@"
