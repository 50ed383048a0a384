case ":$PYTHONPATH:" in
*":/tmp/.workprint/python:"*) ;;
*) export PYTHONPATH="/tmp/.workprint/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
exec "$real" "$@"
