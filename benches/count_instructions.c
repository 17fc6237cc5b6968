/* A plugin for QEMU 7 or 8, which prints how many instructions a program executed. Debian ships no header for it. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

struct block;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct block *);

int qemu_plugin_version = 1;
static _Atomic uint64_t count;

static void executed(unsigned cpu, void *length) { count += (uintptr_t)length; }

static void translated(uint64_t id, struct block *block) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void ended(uint64_t id, void *data) { fprintf(stderr, "instructions %" PRIu64 "\n", (uint64_t)count); }

int qemu_plugin_install(uint64_t id, const void *facts, int argument_count, char **arguments) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, ended, NULL);
  return 0;
}
