from silkline.serving.clients import MAX_HELD_BYTES, Clients


class Client:
    dropped = False

    def abort(self):
        self.dropped = True


def connected(capacity, count):
    clients, each = Clients(capacity), [Client() for _ in range(count)]
    for now, client in enumerate(each):
        clients.add(client, now)
    return clients, each


def test_a_silent_client_is_dropped_unless_it_waits_for_the_app():
    clients, each = connected(10, 3)
    clients.work_for(each[0])
    clients.wait_for(each[1], now=50)
    clients.drop_silent(since=40)
    assert [client.dropped for client in each] == [False, False, True]


def test_a_new_client_takes_the_place_of_the_longest_silent():
    clients, each = connected(3, 3)
    clients.wait_for(each[0], now=5)
    clients.add(Client(), now=6)
    assert [client.dropped for client in each] == [False, True, False] and len(clients) == 3


def test_past_the_memory_limit_the_client_that_holds_most_is_dropped():
    clients, each = connected(10, 3)
    for client, size in zip(each, (100, MAX_HELD_BYTES - 200, 300), strict=True):
        clients.hold(client, size)
    assert [client.dropped for client in each] == [False, True, False]
