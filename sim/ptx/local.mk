libsim_la_SOURCES += \
	sim/ptx/addresses.c sim/ptx/arena.c sim/ptx/arena.h sim/ptx/arithmetic.h \
	sim/ptx/assemble.c sim/ptx/decode.c sim/ptx/decode_call.c sim/ptx/decode_compute.c \
	sim/ptx/decode_control.c sim/ptx/decode_memory.c sim/ptx/decode_operand.c \
	sim/ptx/decode_surface.c sim/ptx/decoder.h sim/ptx/floating.def sim/ptx/flow.c \
	sim/ptx/flow.h sim/ptx/integer.def sim/ptx/laws.c sim/ptx/layout.c sim/ptx/lexer.c \
	sim/ptx/lexer.h sim/ptx/link.c sim/ptx/link.h sim/ptx/module.c sim/ptx/module.h \
	sim/ptx/operation.c sim/ptx/operation.h sim/ptx/operations.def sim/ptx/parse.c \
	sim/ptx/parse_variable.c sim/ptx/parser.h sim/ptx/program.h sim/ptx/rows.c \
	sim/ptx/simplify.c sim/ptx/specials.def sim/ptx/texture_variant.h sim/ptx/variation.c
