# Starts the program $1 under the name $2, and adds a JUnit reporter if it is CTest, or is built with Catch2 or doctest.
program=$1 name=$2 out=/tmp/.workprint/out
shift 2
case " $* " in
*" --list"* | *" -l "* | *" -ltc "* | *" --output-junit "*) ;;
*)
    if [ "${program##*/}" = ctest ]; then
        set -- "$@" --output-junit $out/ctest/$$.xml
    elif grep -qaF '[doctest] ' "$program"; then
        set -- "$@" --reporters=junit --out=$out/catch/$$.xml
    elif [[ " $* " != *" -r "* && " $* " != *" --reporter"* ]] && grep -qaE 'N5Catch|libCatch2' "$program"; then
        set -- "$@" --reporter junit --out $out/catch/$$.xml
    fi
    ;;
esac
exec -a "$name" "$program" "$@"
