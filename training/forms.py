"""Pairs made by filling in `worlds/forms.tsv`: terse fields and settings, said in several ways.

A row has a kind of subject, whether the subject has `one` value or `many`, its phrasings (`#` is the subject
and `@` the value) and the values.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from worlds import CONFLICT, OTHER, SAME

SUBJECTS = {
    "service": "audit-web fleet-api render-farm token-svc admin-ui crawler gateway mailer Orion Helix",
    "person": "Agnes Bruno Chidi Dagny Elio Freya Goran Hana Idris Jun Kasia Lowell",
    "thing": "shed studio cellar workshop boathouse storeroom gym",
    "物品": "公章 档案室的钥匙 投影仪 急救包 护照 备用电池",
    "事务": "例会 巡检 数据备份 盘点 培训 喂鱼",
    "人": "小吴 阿芬 老郑 何静 用户 冯凯",
    "服务": "audit-web fleet-api 网关 爬虫服务 搜索模块 消息队列 admin-ui",
}
FILLINGS = 12


def filled(rng: random.Random) -> Iterator[tuple[str, str, int]]:
    for row in (Path(__file__).parent / "worlds" / "forms.tsv").read_text("utf-8").splitlines():
        kind, count, phrasings, values = row.split("\t")
        for _ in range(FILLINGS):
            subject, stranger = rng.sample(SUBJECTS[kind].split(), 2)
            value, rival = rng.sample(values.split("|"), 2)
            first, second = rng.choices(phrasings.split("|"), k=2)
            fact = _fill(first, subject, value)
            yield fact, _fill(second, subject, rival), CONFLICT if count == "one" else OTHER
            if rng.random() < 0.5:
                yield fact, _fill(second, stranger, rng.choice([value, rival, rival])), OTHER
            if count == "one" and (slip := _slip(value, rng)) != value:
                yield fact, _fill(rng.choice([first, second]), subject, slip), CONFLICT
            if first != second and count == "one" and rng.random() < 0.6:
                yield fact, _fill(second, subject, value), SAME


def _slip(value: str, rng: random.Random) -> str:
    """With other digits, or the same ones in another order, which a model easily overlooks."""
    return re.sub(
        r"\d{3,}",
        lambda found: "".join(rng.sample(rng.choice([found[0], "123456789" * 3]), len(found[0]))),
        value,
        count=1,
    )


def _fill(phrasing: str, subject: str, value: str) -> str:
    before, _, after = phrasing.replace("#", subject).partition("@")
    return before + value + after
