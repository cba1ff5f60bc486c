// Makes qemu's VGA device pass for an RTX 3090: NVIDIA's module wants an interrupt, and reads the chip's id.
#include <linux/module.h>
#include <linux/pci.h>

static int __init prepare_card(void) {
    struct pci_dev* card = pci_get_device(PCI_VENDOR_ID_NVIDIA, PCI_ANY_ID, NULL);
    void __iomem* registers = card == NULL ? NULL : pci_iomap(card, 0, 0x1000);
    if (registers == NULL) {
        return -ENODEV;
    }
    card->irq = 10;
    iowrite32(0xb72000a1, registers);
    iowrite32(0x172a1000, registers + 0xa00);
    pci_iounmap(card, registers);
    return 0;
}
module_init(prepare_card);
MODULE_LICENSE("Dual MIT/GPL");
