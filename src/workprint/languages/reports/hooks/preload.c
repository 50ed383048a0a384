/* Loaded into every program of a C++ task's test run. It restarts CTest, and any program that was built in the
   sandbox, through native.sh, which may add a reporter to its arguments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void restart(int count, char **arguments) {
    char path[4096] = {0}, process[16];
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return;
    if (strncmp(path, "/tmp/", 5) != 0 && strcmp(strrchr(path, '/'), "/ctest") != 0) return;

    /* A process keeps its id when it is restarted, which is how it knows not to restart again. */
    snprintf(process, sizeof process, "%d", (int)getpid());
    const char *restarted = getenv("WORKPRINT_RESTARTED");
    if (restarted && strcmp(restarted, process) == 0) return;
    setenv("WORKPRINT_RESTARTED", process, 1);

    char **wrapped = calloc(count + 4, sizeof *wrapped);
    wrapped[0] = "bash";
    wrapped[1] = "/tmp/.workprint/native.sh";
    wrapped[2] = path;
    memcpy(wrapped + 3, arguments, count * sizeof *wrapped);
    execv("/bin/bash", wrapped);
}
