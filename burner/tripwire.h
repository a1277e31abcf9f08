/*
 * Tells, without a system call, whether this kernel interrupted us.
 *
 * On x86 the IRET that ends an interrupt zeroes a data segment register that holds a null
 * selector, including the null selectors 1 to 3. A hypervisor or firmware restores the register
 * exactly. So a gap after which ES is still 1 was not this kernel's doing. 64-bit code does not
 * use ES.
 *
 * Not every CPU or emulator does this: trust the wire only after seeing it trip. Elsewhere than
 * x86 it never trips.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline void tripwire_arm(void)
{
#if defined(__x86_64__)
    __asm__ volatile("mov %0, %%es" : : "r"(1));
#endif
}

static inline bool tripwire_tripped(void)
{
    uint16_t selector = 1;
#if defined(__x86_64__)
    __asm__ volatile("mov %%es, %0" : "=r"(selector));
#endif
    return selector != 1;
}
