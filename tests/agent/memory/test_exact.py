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
        ("It broke yesterday evening", "It broke yesterday evening (2026-01-06)"),
        ("I fly the day after tomorrow", "I fly the day after tomorrow (2026-01-09)"),
        ("I paid three days ago", "I paid three days ago (2026-01-04)"),
        ("I paid 120 days ago", "I paid 120 days ago (2025-09-09)"),
        ("I paid a fortnight ago", "I paid a fortnight ago (around 2025-12-24)"),
        ("My trial ends in 3 days", "My trial ends in 3 days (2026-01-10)"),
        ("We move in two weeks' time", "We move in two weeks' time (around 2026-01-21)"),
        ("my refund from last week", "my refund from last week (2025-12-29 – 2026-01-04)"),
        ("We moved last month", "We moved last month (2025-12)"),
        ("I called last Friday", "I called last Friday (2026-01-02)"),
        ("I called on Tuesday last week", "I called on Tuesday last week (2025-12-30)"),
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
        "I placed it on Monday 16 November",
        "I placed it last Friday, the 19th",
        "I'm moving next Friday",
        "I called last Monday",
        "I paid a few days ago",
        "The courier said it would come tomorrow",
        "I fly a week from tomorrow",
        "I bought it in the Black Friday sale",
        "The bulb died in two days",
        "This may be the last month of my contract",
        "It was 1.5 years ago",
        "I bought it a year and a month ago",
        "I ordered it a week last Friday",
        "Delivery in 3 days is what I prefer",
        "Llámenme siempre por la mañana",
        "Hier wohne ich seit meiner Kindheit",
    ],
)
def test_no_date_is_added_in_doubt(text):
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


@pytest.mark.parametrize(
    "text",
    [
        "Where is order 6011111111111117?",
        "Your tracking number is 6205500000000000004.",
        "Order no. 4111111111111111 is late",
        "Your parcel has shipped with DHL, under 6011111111111117",
        "6123456789012344",
        "I paid for order 6123456789012344",
    ],
)
def test_an_order_or_tracking_number_is_no_card(text):
    assert mask_cards(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Refund the order to 4111111111111111",
        "The card number I used for my order is 4111111111111111",
        "I used this for the order: 4111 1111 1111 1111",
        "I paid for the order with 6011111111111117",
        "6011111111111117",
    ],
)
def test_a_card_beside_an_order_is_masked(text):
    assert "[card number]" in mask_cards(text)


@pytest.mark.parametrize("number", ["490154203237518", "356938035643809", "35-209900-176148-1", "222 " * 50])
def test_an_imei_is_no_card(number):
    assert mask_cards(number) == number


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The temporary password is swordfish. All done.", "The temporary password is [secret]. All done."),
        ("Set their PIN to 4821", "Set their PIN to [secret]"),
        ("Temp password swordfish", "Temp password [secret]"),
        ("swordfish is your new password", "[secret] is your new password"),
        ("Sent a new password.\nswordfish", "Sent a new password.\n[secret]"),
        ("Das Einmalpasswort lautet Sonne", "Das Einmalpasswort lautet [secret]"),
        ("Here is my password. It is tiger42.", "Here is my password. It is [secret]."),
        (
            "I changed my password to bluemoon, but it fails",
            "I changed my password to [secret], but it fails",
        ),
        ('{"api_key": "abcd1234efgh"}', '{"api_key": "[secret]"}'),
        ("postgres://bob:s3cret@db/shop", "postgres://bob:[secret]@db/shop"),
        ("My passphrase is correct horse battery staple. Help", "My passphrase is [secret]. Help"),
        ("パスワードはabc12345です", "パスワードは[secret]です"),
        ("**Password:** Tiger2024", "**Password:** [secret]"),
        ("Password - Tiger2024", "Password - [secret]"),
        ("I typed Tiger2024 as my password", "I typed [secret] as my password"),
        ("My password should be Tiger2024, not Lion2023", "My password should be [secret], not [secret]"),
        ("The gate code is 4821", "The gate code is [secret]"),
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
        "Prefers to reset her password by e-mail",
        "I forgot my password, error ERR-4012",
        "My password is wrong",
        "The password screen is black",
        "Forgot my password, 100198 is my order",
        "Deliver to 12 MG Road, Pune, PIN 411001",
        "The 4 pin 5050 LED strip does not fit",
        "My password is 12 characters long",
        "I need my password to login",
        "I forgot my password\nAnna",
        "My API key is invalid",
        "Mein Passwort ist falsch",
        "The LED on pin 13 is HIGH, and pin A0 is 1023",
        "Order#4471 at https://shop.example/a?id=Ab3dE&b=1",
        "Password reset e-mails go to spam",
        "Prefers to sign in without a password",
        "Has a ThinkPad-X1, Kai2@mail.example",
    ],
)
def test_what_gives_nothing_away_is_kept(text):
    assert without_secrets(text) == text
