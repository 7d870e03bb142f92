import gc

# The compiler makes millions of objects that live on, and by default Python spends 6% of the tests on them.
gc.set_threshold(50_000, 10, 10)
