/* The members that cuda::atomic and cuda::atomic_ref have in common. */
#ifndef CUSIM_ATOMIC_OPERATIONS_H
#define CUSIM_ATOMIC_OPERATIONS_H
#pragma GCC system_header

#include "ordered.h"

namespace __cusim {

template <bool Condition, class Yes, class No>
using either = typename std::conditional<Condition, Yes, No>::type;

/* PTX's atomics are on words, so a smaller value is kept in one. */
template <class Value> using stored_as = either<(sizeof(Value) < 4), uint32_t, Value>;

/* Owner::__address() is where the stored_as<Value> lies. */
template <class Owner, class Value, cuda::thread_scope Scope> class atomic_operations {
    static_assert(sizeof(stored_as<Value>) == 4 || sizeof(Value) == 8,
                  "cusim's atomics hold values of at most 8 bytes");

    typedef cuda::memory_order order;
    typedef either<sizeof(Value) == 8, uint64_t, uint32_t> word;
    typedef either<std::is_pointer<Value>::value, ptrdiff_t, Value> difference;

    /* The types in which one instruction adds and compares Values, and whether there is one. */
    typedef either<std::is_floating_point<Value>::value, Value, word> summed;
    typedef either<std::is_signed<Value>::value, typename std::make_signed<word>::type, word>
        ranked;
    static constexpr bool is_word = sizeof(Value) >= 4;
    static constexpr bool is_integer_word = is_word && !std::is_floating_point<Value>::value;
    static constexpr order strongest = cuda::memory_order_seq_cst;

    template <class As = word> CUSIM_ANYWHERE As *address() const volatile {
        return (As *)static_cast<const volatile Owner *>(this)->__address();
    }

    template <class As = word> CUSIM_HOST_DEVICE As packed(Value value) {
        return __builtin_bit_cast(As, (stored_as<Value>)value);
    }

    template <class From> CUSIM_HOST_DEVICE Value unpacked(From bits) {
        return (Value) __builtin_bit_cast(stored_as<Value>, bits);
    }

  public:
    typedef Value value_type;
    static constexpr bool is_always_lock_free = true;
    static constexpr order __relaxed = cuda::memory_order_relaxed;

    CUSIM_ANYWHERE bool is_lock_free() const volatile { return true; }

    CUSIM_ANYWHERE Value load(order ordering = strongest) const volatile {
        return unpacked(__cusim::load<Scope>(address(), ordering));
    }

    CUSIM_ANYWHERE void store(Value value, order ordering = strongest) const volatile {
        __cusim::store<Scope>(address(), packed(value), ordering);
    }

    CUSIM_ANYWHERE Value exchange(Value value, order ordering = strongest) const volatile {
        return unpacked(__cusim::exchange<Scope>(address(), packed(value), ordering));
    }

    CUSIM_ANYWHERE bool compare_exchange_strong(Value &expected, Value value,
                                                order ordering = strongest,
                                                order on_failure = __relaxed) const volatile {
        if (on_failure != __relaxed && ordering <= cuda::memory_order_release)
            ordering =
                ordering == cuda::memory_order_release ? cuda::memory_order_acq_rel : on_failure;
        word wanted = packed(expected);
        word old = swap_if<Scope>(address(), wanted, packed(value), ordering);
        if (old != wanted)
            expected = unpacked(old);
        return old == wanted;
    }

    CUSIM_ANYWHERE bool compare_exchange_weak(Value &expected, Value value,
                                              order ordering = strongest,
                                              order on_failure = __relaxed) const volatile {
        return compare_exchange_strong(expected, value, ordering, on_failure);
    }

    /* Replaces the value by change(value), for which there is no instruction, and returns the old.
     */
    template <class Change>
    CUSIM_ANYWHERE Value __update(Change change, order ordering = __relaxed) const volatile {
        Value old = load(__relaxed);
        while (!compare_exchange_weak(old, change(old), ordering)) {
        }
        return old;
    }

    CUSIM_ANYWHERE Value fetch_add(difference amount, order ordering = strongest) const volatile {
        if (!is_word)
            return __update([=](Value old) { return old + amount; }, ordering);
        typedef typename std::remove_pointer<Value>::type Element;
        summed step = (summed)amount * (std::is_pointer<Value>::value ? sizeof(Element) : 1);
        return unpacked(__cusim::fetch_add<Scope>(address<summed>(), step, ordering));
    }

    CUSIM_ANYWHERE Value fetch_sub(difference amount, order ordering = strongest) const volatile {
        return fetch_add(-(summed)amount, ordering);
    }

#define CUSIM_EXTREME(name, relation)                                                              \
    CUSIM_ANYWHERE Value name(Value value, order ordering = strongest) const volatile {            \
        if (!is_integer_word)                                                                      \
            return __update([=](Value old) { return value relation old ? value : old; },           \
                            ordering);                                                             \
        return unpacked(__cusim::name<Scope>(address<ranked>(), packed<ranked>(value), ordering)); \
    }
    CUSIM_EXTREME(fetch_min, <)
    CUSIM_EXTREME(fetch_max, >)
#undef CUSIM_EXTREME

#define CUSIM_BITWISE(name, sign)                                                                  \
    CUSIM_ANYWHERE Value name(Value value, order ordering = strongest) const volatile {            \
        return unpacked(__cusim::name<Scope>(address(), packed(value), ordering));                 \
    }                                                                                              \
    CUSIM_ANYWHERE Value operator sign##=(Value value) const volatile {                            \
        return name(value) sign value;                                                             \
    }
    CUSIM_BITWISE(fetch_and, &)
    CUSIM_BITWISE(fetch_or, |)
    CUSIM_BITWISE(fetch_xor, ^)
#undef CUSIM_BITWISE

    CUSIM_ANYWHERE operator Value() const volatile {
        return load();
    }

    CUSIM_ANYWHERE Value operator+=(difference amount) const volatile {
        return fetch_add(amount) + amount;
    }

    CUSIM_ANYWHERE Value operator-=(difference amount) const volatile {
        return fetch_sub(amount) - amount;
    }

    CUSIM_ANYWHERE Value operator++() const volatile {
        return *this += 1;
    }

    CUSIM_ANYWHERE Value operator--() const volatile {
        return *this -= 1;
    }

    CUSIM_ANYWHERE Value operator++(int) const volatile {
        return fetch_add(1);
    }

    CUSIM_ANYWHERE Value operator--(int) const volatile {
        return fetch_sub(1);
    }

    /* A waiter polls, so there is nobody to wake. */
    CUSIM_ANYWHERE void wait(Value old, order ordering = strongest) const volatile {
        while (packed(load(ordering)) == packed(old)) {
        }
    }

    CUSIM_ANYWHERE void notify_one() const volatile {}

    CUSIM_ANYWHERE void notify_all() const volatile {}
};

} // namespace __cusim

#endif
