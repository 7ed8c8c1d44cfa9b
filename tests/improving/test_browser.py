from playwright.sync_api import expect

from tests.support.browser import PASSWORD, assert_accessible, chromium


def test_an_admin_mends_a_bad_reply_tries_it_and_keeps_it_mended(front):
    bad = front.ask("How long do refunds take?")
    for text in ("Is there a senior discount?", "Is there a military discount?"):
        front.ask(text, user=text)
    link = front.call("POST", "/v1/operators", json={"name": "root", "role": "admin"})["link"]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.goto(f"{front.url}/console{link[link.index('/join/') :]}")
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url("**/console/inbox")

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        def run_saved_questions(right):
            with page.expect_navigation():
                press("Run them")
            front.settle()
            expect(page.get_by_role("heading", name=f"{right} of 2 answered as corrected")).to_be_visible()

        page.goto(f"{front.url}/console/corrections/new?message={bad.message_id}")
        expect(page.locator("#beside")).to_contain_text("5 to 7 business days")
        page.locator("[name=answer]").fill("Refunds take <b>3</b> business days.")
        press("Publish")
        page.get_by_label("A customer’s message").fill("When will I get my refund?")
        press("Ask")
        expect(page.locator("#beside .bubble")).to_have_text("Refunds take <b>3</b> business days.")
        expect(page.get_by_text("From this correction", exact=True)).to_be_visible()
        assert_accessible(page)

        page.get_by_role("link", name="To do").click()
        expect(page.get_by_text("asked 2 ×")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("link", name="Answer", exact=True).click()
        page.locator("[name=question]").fill("Is there a senior discount?")
        page.locator("[name=answer]").fill("Yes, 10% from the age of 65.")
        press("Publish")
        expect(page.get_by_role("heading", name="Try it")).to_be_visible()
        page.get_by_role("link", name="To do").click()
        expect(page.locator(".entry b")).to_have_text(["Is there a military discount?"])

        page.get_by_role("link", name="Saved questions").click()
        run_saved_questions(right=2)

        page.goto(f"{front.url}/console/agent")
        page.get_by_text("Add a topic").click()
        page.get_by_role("textbox", name="Name", exact=True).fill("refunds")
        page.get_by_label("Example messages").fill("How long does a refund take?")
        press("Add")
        expect(page.get_by_text("Set here", exact=True)).to_be_visible()
        assert_accessible(page)

        page.goto(f"{front.url}/console/improve/saved-questions")
        run_saved_questions(right=1)
        expect(page.get_by_text("Broken since the run before")).to_be_visible()
        assert_accessible(page)
