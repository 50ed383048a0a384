# Starts the program $1 under the name $2, with a JUnit reporter if it is CTest or uses a known test framework.
program=$1 name=$2 out=/tmp/.workprint/out
shift 2

# run ARGUMENT...: runs the program without its coming back to this script.
run() (WORKPRINT_RESTARTED=$BASHPID exec -a "$name" "$program" "$@")

# GoogleTest writes its report at the end, so one crash would fail every test. Each is then run again by itself.
run_googletest() {
    run "$@" --gtest_output=xml:$out/googletest/$$.xml
    status=$? count=0
    [ -e $out/googletest/$$.xml ] && exit $status
    run "$@" --gtest_list_tests | while IFS= read -r line; do
        read -r word _ <<<"$line"
        if [[ $line != "  "* ]]; then suite=${word%.}; continue; fi
        report=$out/googletest/$$-$((++count)).xml
        run "$@" --gtest_filter="$suite.$word" --gtest_output=xml:$report </dev/null
        failure="<failure message='The program ended in this test, with status $?.'/>"
        [ -e $report ] || echo "<testsuite><testcase classname='$suite' name='$word'>$failure</testcase></testsuite>" >$report
    done
    exit $status
}

case " $* " in
*" --list"* | *" -l "* | *" -ltc "* | *" --output-junit "* | *" --gtest_list_tests"* | *" --gtest_internal"*) ;;
*)
    if [ "${program##*/}" = ctest ]; then
        set -- "$@" --output-junit $out/ctest/$$.xml
    elif grep -qaE 'N7testing|libgtest' "$program"; then
        run_googletest "$@"
    elif grep -qaF '[doctest] ' "$program"; then
        set -- "$@" --reporters=junit --out=$out/catch/$$.xml
    elif [[ " $* " != *" -r "* && " $* " != *" --reporter"* ]] && grep -qaE 'N5Catch|libCatch2' "$program"; then
        set -- "$@" --reporter junit --out $out/catch/$$.xml
    fi
    ;;
esac
exec -a "$name" "$program" "$@"
