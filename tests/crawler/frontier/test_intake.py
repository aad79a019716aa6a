import asyncio

from crawler.frontier.intake import MAX_BYTES, Intake


def test_large_bodies_enter_one_after_another_and_stop_no_small_one():
    async def scenario():
        intake = Intake()
        await intake.reserve("first", 2 * MAX_BYTES)
        intake.enter("first", 2 * MAX_BYTES)
        second = asyncio.create_task(intake.reserve("second", MAX_BYTES))
        await asyncio.sleep(0)
        assert intake.has_room and not second.done()
        intake.leave("first", 2 * MAX_BYTES)
        await second
        await intake.reserve("second", MAX_BYTES)  # a retry does not wait for itself
        intake.enter("small", MAX_BYTES)
        assert not intake.has_room

    asyncio.run(scenario())
