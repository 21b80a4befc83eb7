# The CUDA runtime API.
libcusim_la_SOURCES += \
	runtime/core/ending.c runtime/core/ending.h runtime/core/errors.c runtime/core/monitor.c \
	runtime/core/monitor.h runtime/core/runtime.c runtime/core/runtime.h \
	runtime/queue/events.c runtime/queue/events.h runtime/queue/order.h runtime/queue/queue.c \
	runtime/queue/queue.h runtime/queue/streams.c runtime/queue/streams.h \
	runtime/queue/timeline.c runtime/queue/timeline.h runtime/queue/work.h \
	runtime/kernels/attributes.c runtime/kernels/launch.c runtime/kernels/modules.c \
	runtime/kernels/modules.h runtime/kernels/output.c runtime/kernels/output.h \
	runtime/memory/allocations.c runtime/memory/allocations.h runtime/memory/copies.c \
	runtime/memory/pools.c runtime/memory/pools.h runtime/memory/residency.c \
	runtime/memory/residency.h runtime/memory/transfers.c runtime/memory/transfers.h \
	runtime/races/claims.c runtime/races/claims.h runtime/races/hazards.c \
	runtime/races/hazards.h runtime/races/watch.c runtime/races/watch.h \
	runtime/device/device.c runtime/device/properties.c
