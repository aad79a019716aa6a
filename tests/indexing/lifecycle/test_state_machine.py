"""A seeded walk through all that can happen to an index, against a simple model of it.

After every step no stranger sees a private word, each public page is there for them, and no page has gone
without evidence. SILKLINE_TEST_SEEDS=1,2,3 tries other walks.
"""

import os
import random
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from config.web import Pin
from indexing.jobs import backup
from indexing.jobs.importing.job import import_rows
from indexing.jobs.importing.rows import from_json
from indexing.jobs.sites.adding import sync_sites
from indexing.jobs.sites.editing import named_site, remove_site
from tests.crawler.sites import word
from tests.web import Reply, page

SEEDS = os.environ.get("SILKLINE_TEST_SEEDS", "1,2").split(",")
STEPS = 40
FOLDERS = ("/", "/hr/", "/hr/open/")
PATHS = [f"{folder}{name}" for folder in FOLDERS for name in ("", "a", "b")]
ROWS = [f"{folder}row" for folder in FOLDERS]
WORDS = {path: word(number + 10) for number, path in enumerate((*PATHS, *ROWS))}
PRIVATE, PUBLIC = 'groups = ["staff"]', "public = true"


@dataclass
class Stored:
    """What a backup holds."""

    rules: dict = field(default_factory=dict)  # folder -> PRIVATE or PUBLIC
    sites: set = field(default_factory=lambda: {"/"})
    pages: set = field(default_factory=set)  # that must be there
    rows: dict = field(default_factory=dict)  # path -> PRIVATE, PUBLIC or ""

    def is_private(self, path):
        said = [self.rows.get(path), *(self.rules.get(f) for f in reversed(FOLDERS) if path.startswith(f))]
        return next(filter(None, said), PUBLIC) == PRIVATE


class Walk:
    def __init__(self, silk, web, seed):
        self.silk, self.random, self.history = silk, random.Random(seed), []
        self.model, self.saved = Stored(), None
        self.file, self.excluded, self.gone, self.outage = {"/": ""}, None, set(), None
        self.deleted_private = set()
        self.site = web({"*": self.answer})
        self.write_file()
        for path, name in WORDS.items():
            silk.store.pins.put(path, Pin(keywords=[name], url=self.site.at(path), title="T", description="D"))
        self.server = silk.client()  # one web process lives through it all

    def answer(self, asked):
        if asked.path not in PATHS or asked.path in self.gone:
            return None
        links = [*((path, "on") for path in PATHS), ("/b", f"{WORDS[asked.path]}link")]
        return self.outage or page(WORDS[asked.path], f"All about {WORDS[asked.path]}.", links)

    def write_file(self):
        lines = ["trust_this_machine = true"]
        for folder, said in self.file.items():
            rule = f'exclude = ["{self.excluded}"]' if self.excluded else ""
            lines += ["[[site]]", f'url = "{self.site.at(folder)}"', said, rule]
            if said or self.model.rules.get(folder) == PUBLIC:
                self.model.rules[folder] = said
        self.model.sites |= self.file.keys()
        self.silk.configure("\n".join(lines))
        sync_sites(self.silk.store)

    def crawl(self):
        self.silk.crawl("--force", status=None)
        self.model.pages -= {*self.gone, self.excluded}
        if not self.outage and "/" not in self.gone:
            # A site that has left the file keeps its last rules, which the model does not follow.
            kept_out = "/hr/a" if self.model.sites - self.file.keys() else None
            self.model.pages |= set(PATHS) - {*self.gone, self.excluded, kept_out}

    def crawl_in_an_outage(self):
        self.outage = Reply(status=self.random.choice([404, 403, 500]))
        self.crawl()
        self.outage = None

    def delete_or_bring_back_a_page(self):
        self.gone ^= {self.random.choice([path for path in PATHS if not path.endswith("/")])}

    def change_access(self):
        self.file[self.random.choice(FOLDERS)] = self.random.choice([PRIVATE, PRIVATE, PUBLIC, ""])
        self.write_file()

    def change_a_rule(self):
        self.excluded = None if self.excluded else "/hr/a"
        self.model.pages.discard("/hr/a")
        self.write_file()

    def save_a_typo(self):
        file = self.silk.home / "silkline.toml"
        file.write_text(file.read_text().replace("groups", "gruops") + "\n[")
        self.check()
        self.write_file()

    def take_a_site_out_of_the_file(self):
        folder = self.random.choice(FOLDERS[1:])
        if self.file.pop(folder, None) == PUBLIC:
            self.model.rules[folder] = ""
        self.write_file()

    def remove_a_site(self):
        for folder in sorted(self.model.sites - self.file.keys())[:1]:
            remove_site(self.silk.store, named_site(self.silk.store.sites(), self.site.at(folder)))
            self.model.sites.remove(folder)
            self.model.pages -= {path for path in PATHS if path.startswith(folder)}
            if self.model.rules.get(folder) == PUBLIC:
                del self.model.rules[folder]

    def import_a_row(self):
        path, said = self.random.choice(ROWS), self.random.choice([PRIVATE, PUBLIC, ""])
        access = {PRIVATE: {"groups": ["staff"]}, PUBLIC: {"public": True}, "": {}}[said]
        self.load({"id": path, "url": self.site.at(path), "text": WORDS[path], **access})
        was_private = self.model.rows.get(path) == PRIVATE or path in self.deleted_private
        self.model.rows[path] = said or (PRIVATE if was_private else "")
        self.deleted_private.discard(path)

    def delete_a_row(self):
        path = self.random.choice(ROWS)
        self.load({"id": path, "delete": True})
        if self.model.rows.pop(path, None) == PRIVATE:
            self.deleted_private.add(path)

    def back_up(self):
        backup.backup(self.silk.store, self.silk.home / "backup.zip", overwrite=True)
        self.saved = deepcopy(self.model)

    def restore(self):
        if self.saved is None:
            return self.back_up()
        backup.restore(self.silk.store, self.silk.home / "backup.zip", overwrite=True)
        today, self.model = self.model, deepcopy(self.saved)
        for folder in FOLDERS:
            if today.rules.get(folder) == PRIVATE or (today.is_private(folder) and not self.model.is_private(folder)):
                self.model.rules[folder] = PRIVATE
        for path in self.model.rows:
            if today.rows.get(path) == PRIVATE or path in self.deleted_private:
                self.model.rows[path] = PRIVATE
        self.deleted_private |= {path for path, said in today.rows.items() if said == PRIVATE}
        self.deleted_private -= self.model.rows.keys()
        self.model.pages.discard("/hr/a")
        return self.write_file()

    def load(self, row):
        assert import_rows(self.silk.store, from_json(row)).errors == []

    def check(self):
        self.server.application.extensions["silkline"].cache.forget_snapshot()  # in place of waiting a second
        expected = {*self.model.pages, *self.model.rows}
        assert expected <= set(self.silk.indexed()), self.history
        for path, name in WORDS.items():
            answer = self.server.get(f"/api/search?q={name} OR {name}link&correct=false").json
            found = [result["page_url"] for result in answer["results"]]
            if self.model.is_private(path) or path in self.deleted_private:
                assert (found, answer["pinned"]) == ([], []), (path, self.history)
            elif path in expected:
                assert self.site.at(path) in found, (path, self.history)


MOVES = {
    Walk.crawl: 3,
    Walk.crawl_in_an_outage: 1,
    Walk.delete_or_bring_back_a_page: 2,
    Walk.change_access: 5,
    Walk.change_a_rule: 1,
    Walk.save_a_typo: 1,
    Walk.take_a_site_out_of_the_file: 2,
    Walk.remove_a_site: 2,
    Walk.import_a_row: 4,
    Walk.delete_a_row: 2,
    Walk.back_up: 1,
    Walk.restore: 2,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_stranger_sees_a_private_word_and_no_page_goes_without_evidence(silk, web, seed):
    walk = Walk(silk, web, seed)
    moves = [move for move, times in MOVES.items() for _ in range(times)]
    moves += walk.random.choices(moves, k=STEPS - len(moves))
    walk.random.shuffle(moves)
    for move in (Walk.crawl, Walk.back_up, *moves):
        walk.history.append(move.__name__)
        move(walk)
        walk.check()
