// Holds the card under nouveau's name. The real nouveau refuses this chip.
#include <linux/module.h>
#include <linux/pci.h>

static const struct pci_device_id ids[] = {{PCI_DEVICE(PCI_VENDOR_ID_NVIDIA, PCI_ANY_ID)}, {}};

static int take(struct pci_dev* card, const struct pci_device_id* id) { return 0; }

static struct pci_driver holder = {.name = "nouveau", .id_table = ids, .probe = take};
module_pci_driver(holder);
MODULE_LICENSE("Dual MIT/GPL");
