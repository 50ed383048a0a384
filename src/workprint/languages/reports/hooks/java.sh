# JUnit's console launcher takes one folder for its reports, so the command's own gives way to ours.
case " $*" in
*" -jar "*junit-platform-console* | *ConsoleLauncher*) ;;
*) exec "$real" "$@" ;;
esac
skip=
for argument; do
    shift
    case $skip$argument in
    --reports-dir) skip=1 ;;
    --reports-dir=*) ;;
    *) if [ -z "$skip" ]; then set -- "$@" "$argument"; fi; skip= ;;
    esac
done
exec "$real" "$@" --reports-dir=/tmp/.workprint/out/junit/$$
