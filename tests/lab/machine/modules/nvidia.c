// A module of the driver's name whose loading takes for ever.
#include <linux/delay.h>
#include <linux/module.h>

static int __init hang(void) {
    ssleep(3600);
    return -ENODEV;
}
module_init(hang);
MODULE_LICENSE("Dual MIT/GPL");
