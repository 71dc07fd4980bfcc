/* Preloaded into lazysql by the tests, to bring one fault about at one chosen system call.
 *
 * FAULT       kill     SIGKILL, before a call that writes, locks or syncs a file, or sends on a socket
 *             full     no write to a file succeeds from then on, and the first stops halfway
 *             hiccup   one write, lock or sync of a file fails
 *             denied   nothing in the data folder can be opened for writing from then on
 *             unsent   the connection breaks before a request
 *             unheard  the connection breaks after a request, so its answer is lost
 * FAULT_STEP  which of those calls, from 1
 * FAULT_MARK  a file that is created when the fault comes about
 * FAULT_CLOCK a file with the seconds by which the wall clock is off, which may change at any time
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_long steps;

static int is(const char *fault) {
    return getenv("FAULT") && !strcmp(getenv("FAULT"), fault);
}

/* Counts a call, and gives how far past the chosen one it is. */
static long step(void) {
    long past = ++steps - atol(getenv("FAULT_STEP"));
    if (past == 0) close(openat(AT_FDCWD, getenv("FAULT_MARK"), O_CREAT | O_WRONLY, 0600));
    return past;
}

static mode_t kind(int fd) {
    struct stat file;
    return fstat(fd, &file) ? 0 : file.st_mode & S_IFMT;
}

static int refuse(int cause) {
    errno = cause;
    return -1;
}

static int fails(void) {
    if (is("kill") && step() == 0) kill(getpid(), SIGKILL);
    return is("hiccup") && step() == 0;
}

/* How many bytes a file takes, or -1. */
static ssize_t room(int fd, size_t size) {
    if (kind(fd) != S_IFREG) return size;
    if (fails()) return refuse(EIO);
    long past = is("full") ? step() : -1;
    return past < 0 ? (ssize_t)size : past == 0 && size > 1 ? (ssize_t)size / 2 : refuse(ENOSPC);
}

static int is_denied(const char *path) {
    return is("denied") && strstr(path, ".lazy-sql") && step() >= 0;
}

/* Comes before a request, and says whether its answer is to be lost. */
static int sending(int fd) {
    int family = 0;
    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    if (family != AF_INET && family != AF_INET6) return 0;
    if (is("kill")) fails();
    if (is("unsent") && step() == 0) shutdown(fd, SHUT_RDWR);
    return is("unheard") && step() == 0;
}

static ssize_t sent(int fd, int is_unheard, ssize_t size) {
    char answer[1 << 16];
    if (is_unheard) shutdown(fd, SHUT_WR), usleep(50000), shutdown(fd, SHUT_RD);
    while (is_unheard && recv(fd, answer, sizeof answer, MSG_DONTWAIT) > 0) {}
    return size;
}

ssize_t write(int fd, const void *bytes, size_t size) {
    ssize_t taken = room(fd, size);
    return taken < 0 ? -1 : REAL(write)(fd, bytes, taken);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t at) {
    ssize_t taken = room(fd, size);
    return taken < 0 ? -1 : REAL(pwrite64)(fd, bytes, taken, at);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags) {
    int is_unheard = sending(fd);
    return sent(fd, is_unheard, REAL(send)(fd, bytes, size, flags));
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
    int is_unheard = sending(fd);
    return sent(fd, is_unheard, REAL(writev)(fd, parts, count));
}

int fsync(int fd) {
    return fails() ? refuse(EIO) : REAL(fsync)(fd);
}

int fdatasync(int fd) {
    return fails() ? refuse(EIO) : REAL(fdatasync)(fd);
}

int flock(int fd, int how) {
    return fails() ? refuse(ENOLCK) : REAL(flock)(fd, how);
}

int mkdir(const char *path, mode_t mode) {
    return fails() ? refuse(EIO) : is_denied(path) ? refuse(EACCES) : REAL(mkdir)(path, mode);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return flags & O_ACCMODE && is_denied(path) ? refuse(EACCES) : REAL(open64)(path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int failed = REAL(clock_gettime)(clock, time);
    if (clock == CLOCK_REALTIME && getenv("FAULT_CLOCK")) {
        char seconds[32] = "";
        int fd = openat(AT_FDCWD, getenv("FAULT_CLOCK"), O_RDONLY);
        if (read(fd, seconds, sizeof seconds - 1) > 0) time->tv_sec += atol(seconds);
        close(fd);
    }
    return failed;
}
