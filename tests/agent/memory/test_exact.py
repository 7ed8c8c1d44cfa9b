"""What code decides alone: dates, card numbers and secrets."""

from datetime import date

import pytest

from agent.language.cards import mask_cards
from agent.language.dates import with_dates
from agent.language.detection import NAMES
from agent.language.foreign_dates import with_dates_added
from agent.language.secrets import mentions_a_secret, without_secrets

WEDNESDAY = date(2026, 1, 7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It broke yesterday evening", "It broke on 2026-01-06"),
        ("yesterday's update broke it", "2026-01-06's update broke it"),
        ("I fly the day after tomorrow", "I fly on 2026-01-09"),
        ("It stopped this afternoon", "It stopped on 2026-01-07"),
        ("I paid three days ago", "I paid on 2026-01-04"),
        ("I paid 120 days ago", "I paid on 2025-09-09"),
        ("I paid two hours ago", "I paid on 2026-01-07"),
        ("I paid a couple of weeks back", "I paid around 2025-12-24"),
        ("I paid a fortnight ago", "I paid around 2025-12-24"),
        ("I joined eleven months ago", "I joined around 2025-02-07"),
        ("My trial ends in 3 days", "My trial ends on 2026-01-10"),
        ("We move in two weeks' time", "We move around 2026-01-21"),
        ("It renews a month from now", "It renews around 2026-02-07"),
        ("down for the past 3 days", "down since 2026-01-04"),
        ("waiting for two weeks now", "waiting since 2025-12-24"),
        ("my refund from last week", "my refund from the week of 2025-12-29"),
        ("It came the week before last", "It came in the week of 2025-12-22"),
        ("It came last weekend", "It came on the weekend of 2026-01-03"),
        ("We moved last month", "We moved in December 2025"),
        ("We moved last March", "We moved in March 2025"),
        ("We renew next quarter", "We renew in Q2 2026"),
        ("due by the end of the month", "due by the end of January 2026"),
        ("failing since Monday", "failing since 2026-01-05"),
        ("I ordered on Friday", "I ordered on 2026-01-02"),
        ("I'm moving on Friday", "I'm moving on 2026-01-09"),
        ("It will ship on Monday", "It will ship on 2026-01-12"),
        ("I called last Wednesday", "I called on 2025-12-31"),
        ("I called on Tuesday last week", "I called on 2025-12-30"),
        ("Ich bin vorgestern umgezogen", "Ich bin vorgestern (2026-01-05) umgezogen"),
        ("Ich habe vor drei Tagen bestellt", "Ich habe vor drei Tagen (2026-01-04) bestellt"),
        ("Hice el pedido hace dos semanas", "Hice el pedido hace dos semanas (2025-12-24)"),
        ("J'ai déménagé le mois dernier", "J'ai déménagé le mois dernier (2025-12)"),
        ("Я заказал лампу вчера", "Я заказал лампу вчера (2026-01-06)"),
        ("3日前に注文しました", "3日前 (2026-01-04)に注文しました"),
    ],
)
def test_relative_dates_count_from_the_day_on_which_they_were_said(text, expected):
    assert with_dates(text, WEDNESDAY) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Never call on Monday",
        "I bought it in the Black Friday sale",
        "The bulb died in two days",
        "This may be the last month of my contract",
        "It was 1.5 years ago",
        "Llámenme siempre por la mañana",
        "Hier wohne ich seit meiner Kindheit",
    ],
)
def test_what_is_no_relative_date_stays(text):
    assert with_dates(text, WEDNESDAY) == text


def test_every_language_that_we_detect_has_its_phrases():
    assert {with_dates_added("X200", WEDNESDAY, language) for language in NAMES} == {"X200"}


@pytest.mark.parametrize(
    "card",
    [
        *("4222222222222", "5555-5555-5555-4444", "2223003122003222", "3714 496353 98431", "30569309025904"),
        *("3530111333300000", "6011111111111117", "6205500000000000004", "４１１１１１１１１１１１１１１１"),
    ],
)
def test_each_issuers_cards_are_masked(card):
    assert mask_cards(f"order 123, card {card} 12 27.") == "order 123, card [card number] 12 27."


@pytest.mark.parametrize("number", ["490154203237518", "356938035643809", "35-209900-176148-1", "222 " * 50])
def test_an_imei_is_no_card(number):
    assert mask_cards(number) == number


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Unlocked it. The temporary password is swordfish. All done.", "Unlocked it. [secret] All done."),
        ("Set their PIN to 4821", "[secret]"),
        ("Temp password swordfish", "[secret]"),
        ("swordfish is your new password", "[secret]"),
        ("Sent a new password.\nswordfish", "Sent a new password.\n[secret]"),
        ("Das Einmalpasswort lautet Sonne", "[secret]"),
        ("Sign in with Tmp#4821x for now", "Sign in with [secret] for now"),
        ("Uses sk-Ab3dEf6hIj9kLm2nOp5qRs8t", "Uses [secret]"),
        ("Paid with 4111 1111 1111 1111", "Paid with [card number]"),
    ],
)
def test_a_secret_is_withheld(text, kept):
    assert without_secrets(text) == kept and mentions_a_secret(kept if "card" in kept else text)


@pytest.mark.parametrize(
    "text",
    [
        "The password was reset.",
        "Password reset e-mails go to spam",
        "Prefers to sign in without a password",
        "Has a ThinkPad-X1, Kai2@mail.example",
    ],
)
def test_what_gives_nothing_away_is_kept(text):
    assert without_secrets(text) == text
