"""The widget's own words."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Labels(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_min_length=1)

    # The frame
    open: str = "Open the support chat"
    close: str = "Close"
    back: str = "Back to the chat"
    new_chat: str = "New chat"
    history: str = "Your conversations"
    no_history: str = "No conversations yet."
    unread: str = "{count} unread"
    # Writing
    message: str = "Message"
    placeholder: str = "Write a message"
    send: str = "Send"
    attach: str = "Attach a file"
    attached: str = "Attached: {name}"
    bad_file: str = "Attach a file of up to {size} MB, of one of these types: {types}"
    upload_interrupted: str = "This file did not get through. Choose it again."
    without_file: str = "Go on without it"
    waits_for_file: str = "It waits for the file above."
    too_long: str = "That is too long for one message."
    attach_text: str = "Attach it as a file"
    # Messages
    conversation: str = "Conversation"
    you: str = "You"
    assistant: str = "Assistant"
    team: str = "From our team"
    working: str = "Looking into it…"
    reading: str = "Reading: {titles}"
    source: str = "Source: {place}"
    page: str = "page {number}"
    article: str = "Open the article"
    helpful: str = "Helpful"
    not_helpful: str = "Not helpful"
    solved: str = "Did this solve it?"
    not_solved_message: str = "That didn't help"
    confirm: str = "Confirm"
    cancel: str = "Cancel"
    yes: str = "Yes"  # what Confirm sends
    no: str = "No"  # what Cancel sends
    # Waiting for a person
    person: str = "Talk to a person"
    person_message: str = "I want to talk to a person"
    waiting: str = "Waiting for a person."
    joined: str = "A person has joined."
    withdraw: str = "Go back to the assistant"
    returned: str = "You are back with the assistant."
    email: str = "Your e-mail address"
    save_email: str = "Get the reply there"
    email_saved: str = "We will also reply to {email}."
    change_email: str = "Change the address"
    bad_email: str = "That does not look like an e-mail address."
    rate: str = "How was our help?"
    rate_scale: str = "1 is poor, and 5 is very good."
    rate_comment: str = "Anything to add?"
    rated: str = "Thank you for telling us."
    # Memories
    memories: str = "What you remember about me"
    memories_title: str = "What we remember about you"
    no_memories: str = "Nothing yet."
    delete: str = "Delete"
    deleted: str = "Deleted"
    erase: str = "Erase everything"
    erase_question: str = "Erase your conversations and everything remembered about you?"
    erased: str = "Everything has been erased."
    # Failures
    reconnecting: str = "Reconnecting…"
    not_sent: str = "Not sent."
    retry: str = "Try again"
    edit: str = "Edit"
    unreachable: str = "We could not reach support. Please try again."
    busy: str = "That was too much at once. Please try again in a moment."
    expired: str = "Your sign-in is no longer valid. Please sign in again."
    bad_token: str = "We could not sign you in, so you are chatting as a guest."


TRANSLATED = {
    language: Labels.model_validate(texts)
    for language, texts in tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8")).items()
}
