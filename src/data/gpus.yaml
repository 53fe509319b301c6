# What the phantom says of each GPU, from the best-known part that has it. Tensile and MIOpen choose files by the
# number of compute units. A GPU that is not listed is given the default.
#   units   compute units                 memory  GiB
#   family  the driver's number for it. Without one, the GPU has no images.
#   device  its PCI ID, where libraries choose kernels by that
#   ecc     it runs in sramecc+ mode unless the target says otherwise
default: {units: 32, memory: 16}
gfx803: {units: 36, memory: 8}                             # RX 580
gfx900: {units: 64, memory: 16, family: 141}               # MI25
gfx902: {units: 11, memory: 8}                             # Vega 11
gfx906: {units: 60, memory: 32, family: 141, ecc: true}    # MI50
gfx908: {units: 120, memory: 32, family: 141, ecc: true}   # MI100
gfx90a: {units: 104, memory: 64, family: 141, ecc: true}   # MI210
gfx90c: {units: 8, memory: 8}                              # Ryzen 5700G
gfx940: {units: 228, memory: 128, ecc: true}               # MI300A
gfx941: {units: 304, memory: 192, ecc: true}               # MI300X
gfx942: {units: 304, memory: 192, device: 29857, ecc: true}  # MI300X
gfx950: {units: 256, memory: 288, device: 30112, ecc: true}  # MI350X
gfx1010: {units: 40, memory: 8, family: 143}               # RX 5700 XT
gfx1011: {units: 36, memory: 8, family: 143}               # Pro V520
gfx1012: {units: 22, memory: 8, family: 143}               # RX 5500 XT
gfx1030: {units: 80, memory: 16, family: 143}              # RX 6900 XT
gfx1031: {units: 40, memory: 12, family: 143}              # RX 6700 XT
gfx1032: {units: 32, memory: 8, family: 143}               # RX 6600 XT
gfx1033: {units: 8, memory: 8, family: 143}                # Steam Deck
gfx1034: {units: 16, memory: 4, family: 143}               # RX 6500 XT
gfx1035: {units: 12, memory: 16, family: 143}              # 680M
gfx1036: {units: 2, memory: 16, family: 143}               # Ryzen 7950X
gfx1100: {units: 96, memory: 24, family: 145}              # RX 7900 XTX
gfx1101: {units: 60, memory: 16, family: 145}              # RX 7800 XT
gfx1102: {units: 32, memory: 8, family: 145}               # RX 7600
gfx1103: {units: 12, memory: 16, family: 145}              # 780M
gfx1150: {units: 16, memory: 16, family: 145}              # 890M
gfx1151: {units: 40, memory: 96, family: 145}              # 8060S
gfx1152: {units: 8, memory: 16, family: 145}               # 860M
gfx1153: {units: 2, memory: 16, family: 145}               # 820M
gfx1200: {units: 32, memory: 16, family: 152}              # RX 9060 XT
gfx1201: {units: 64, memory: 16, family: 152}              # RX 9070 XT
