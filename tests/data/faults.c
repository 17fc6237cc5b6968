/* Preloaded into chomp by the tests, to fail as a real disk or file system would. CHOMP_FAULT names the failure. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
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

/* The descriptor through which the marker is locked for writing. */
static int lock_holder = -1;

int flock(int file, int operation) {
    FAIL_IF(is("no-locks"), ENOLCK);
    if (is("local-flock") || is("other-node")) return 0;
    int status = REAL(flock)(file, operation);
    if (!status && operation & LOCK_EX && path_has(file, "/CHOMP")) lock_holder = file;
    return status;
}

/* A reader that sees no lock of any kind, and is slow enough for several commits to pass while it opens. */
int fcntl(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (is("other-node") && command == F_OFD_GETLK) return ((struct flock *)argument)->l_type = F_UNLCK, 0;
    return REAL(fcntl)(file, command, argument);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores) {
    int status = REAL(sched_getaffinity)(process, size, cores);
    for (int core = 0; core < 128 && is("128-cores"); core++) CPU_SET_S(core, size, cores);
    return status;
}

static int is_locked_by_another(int file) {
    struct stat asked, held;
  return is("mandatory-locks") && file != lock_holder && !fstat(file, &asked) && !fstat(lock_holder, &held) &&
         asked.st_dev == held.st_dev && asked.st_ino == held.st_ino;
}

int close(int file) {
    if (file == lock_holder) lock_holder = -1;
    if (is("other-node") && path_has(file, "/MANIFEST")) usleep(150000);
    return REAL(close)(file);
}

ssize_t write(int file, const void *bytes, size_t count) {
    FAIL_IF(is_locked_by_another(file), EACCES);
    return REAL(write)(file, bytes, count);
}

ssize_t read(int file, void *bytes, size_t count) {
    FAIL_IF(is_locked_by_another(file), EACCES);
    return REAL(read)(file, bytes, count);
}

int statvfs(const char *path, struct statvfs *stats) {
    int status = REAL(statvfs)(path, stats);
    if (is("no-size")) stats->f_blocks = stats->f_bavail = 0;
    if (is("tiny-disk")) stats->f_bavail = 1;
    if (status == 0 && is("half-a-gigabyte")) stats->f_bavail = 500000000 / stats->f_frsize;
    return status;
}

ssize_t pread(int file, void *bytes, size_t count, off_t offset) {
    static int has_failed;
    if (is("slow-reads") && path_has(file, ".sst")) usleep(8000);
    FAIL_IF(is("eio-once") && path_has(file, ".sst") && !has_failed++, EIO);
    FAIL_IF(is("eio") && path_has(file, ".sst"), EIO);
    return REAL(pread)(file, bytes, count, offset);
}

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
    ssize_t got = REAL(pread64)(file, bytes, count, offset);
    if (got > 0 && is("scratch") && (path_has(file, "staging") || path_has(file, ".lists"))) ((char *)bytes)[got / 2] ^= 0xff;
    return got;
}

int fsync(int file) {
    struct stat found;
    FAIL_IF(is("no-directory-sync") && !fstat(file, &found) && S_ISDIR(found.st_mode), EINVAL);
    FAIL_IF(is("no-sync"), EIO);
    if (is("log-syncs") && path_has(file, "/.state")) fputs(path_has(file, ".checkpoint.state") ? "lists\n" : "name\n", stderr);
    if (is("slow-disk") && path_has(file, ".sst")) usleep(300000);
    return REAL(fsync)(file);
}

int fdatasync(int file) {
    if (is("slow-disk") && path_has(file, ".sst")) usleep(300000);
    return REAL(fdatasync)(file);
}

int MPI_Comm_size(void *world, int *size) {
    int status = REAL(MPI_Comm_size)(world, size);
    if (is("other-mpi")) *size = 1;
    return status;
}
