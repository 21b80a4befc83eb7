# The device side of CUDA C++.
user_headers += \
	host_defines.h vector_functions.h vector_types.h \
	cusim/atomics.h cusim/barriers.h cusim/c_library.h cusim/device.h cusim/floating.h \
	cusim/integer.h cusim/maths.h cusim/maths_overloads.h cusim/memory_access.h cusim/simd.h \
	cusim/traits.h cusim/variables.h cusim/warp.h

# Half and bfloat16.
user_headers += \
	cuda_bf16.h cuda_fp16.h cusim/narrow.h cusim/narrow_arithmetic.h cusim/narrow_conversions.h \
	cusim/narrow_device.h cusim/narrow_host.h cusim/narrow_types.h
