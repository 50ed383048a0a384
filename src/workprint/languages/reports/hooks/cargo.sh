# Without this option, cargo starts no further test program once one has failed.
case " $* " in
*" --no-fail-fast "*) ;;
" test "*) shift; set -- test --no-fail-fast "$@" ;;
esac
exec "$real" "$@"
