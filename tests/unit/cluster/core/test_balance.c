#include "check.h"
#include "cluster/core/balance.h"

static GArray *nodes_named(const char *letters) {
    static char names[26][2];
    GArray *nodes = g_array_new(false, false, sizeof(NodeRecord));
    for (const char *letter = letters; *letter; letter++) {
        char *name = names[g_ascii_tolower(*letter) - 'a'];
        name[0] = g_ascii_tolower(*letter);
        NodeRecord node = { .id = name, .stopping = g_ascii_isupper(*letter) };
        g_array_append_val(nodes, node);
    }
    return nodes;
}

/* A capital letter is a node that is stopping. Returns how many partitions moved. */
static int rebalance(PartitionTable *table, const char *letters) {
    g_autoptr(GArray) nodes = nodes_named(letters);
    const char *heirs[PARTITION_COUNT];
    balance_plan(nodes, table, heirs);
    int moved = 0;
    for (int i = 0; i < PARTITION_COUNT; i++) {
        moved += g_strcmp0(table->owners[i], heirs[i]) != 0;
        table->owners[i] = (char *)heirs[i];
    }
    return moved;
}

static int owned(const PartitionTable *table, const char *node) {
    return __builtin_popcountll(partition_table_owned_by(table, node));
}

static void a_joining_node_takes_only_its_share(void **state) {
    PartitionTable table = { 0 };
    assert_int_equal(rebalance(&table, "b"), 64);
    assert_int_equal(rebalance(&table, "bc"), 32);
    assert_int_equal(rebalance(&table, "abc"), 21);
    assert_int_equal(owned(&table, "a"), 21);
    assert_int_equal(owned(&table, "b"), 22);
    assert_int_equal(rebalance(&table, "abc"), 0);
}

static void a_stopping_node_keeps_nothing(void **state) {
    PartitionTable table = { 0 };
    rebalance(&table, "abcd");
    assert_int_equal(rebalance(&table, "aBcd"), 16);
    assert_int_equal(owned(&table, "b"), 0);
    rebalance(&table, "ACD");
    assert_int_equal(owned(&table, NULL), 64);
}

static void any_sequence_of_members_ends_even_and_stable(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    PartitionTable table = { 0 };
    for (int round = 0; round < 500; round++) {
        char letters[27] = "a";
        int count = 1;
        for (int letter = 'b'; letter <= 'z'; letter++)
            if (g_rand_int_range(random, 0, 4) == 0)
                letters[count++] = (char)letter;
        rebalance(&table, letters);
        for (int i = 0; i < count; i++)
            assert_in_range(owned(&table, (char[]){ letters[i], 0 }), 64 / count, 64 / count + 1);
        assert_int_equal(owned(&table, NULL), 0);
        assert_int_equal(rebalance(&table, letters), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_joining_node_takes_only_its_share),
        cmocka_unit_test(a_stopping_node_keeps_nothing),
        cmocka_unit_test(any_sequence_of_members_ends_even_and_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
