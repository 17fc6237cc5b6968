/* Preloaded into chomp by the tests, to fail as a real disk or file system would. CHOMP_FAULT names the failure. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

static int is(const char *fault) {
    const char *asked = getenv("CHOMP_FAULT");
    return asked && !strcmp(asked, fault);
}

static int path_has(int file, const char *part) {
    char link[64], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, part);
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define FAIL_IF(condition, code) if (condition) return errno = code, -1

int link(const char *from, const char *to) {
    FAIL_IF(is("no-links"), EPERM);
    return REAL(link)(from, to);
}

int flock(int file, int operation) {
    FAIL_IF(is("no-locks"), ENOLCK);
    return REAL(flock)(file, operation);
}

ssize_t pread(int file, void *bytes, size_t count, off_t offset) {
    static int has_failed;
    FAIL_IF(is("eio-once") && path_has(file, ".sst") && !has_failed++, EIO);
    FAIL_IF(is("eio") && path_has(file, ".sst"), EIO);
    return REAL(pread)(file, bytes, count, offset);
}

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
    ssize_t got = REAL(pread64)(file, bytes, count, offset);
    if (got > 0 && is("scratch") && path_has(file, "staging")) ((char *)bytes)[got / 2] ^= 0xff;
    return got;
}

int MPI_Comm_size(void *world, int *size) {
    int status = REAL(MPI_Comm_size)(world, size);
    if (is("other-mpi")) *size = 1;
    return status;
}
