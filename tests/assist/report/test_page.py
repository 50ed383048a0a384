from msgspec.structs import replace

from tests.support.assist_runs import SETUP, frozen, imagined, right
from workprint.assist.desktop.drawing import WIDTH, draw
from workprint.assist.qualifying import qualify
from workprint.assist.workload import scenario
from workprint.calibration.procedure import digest

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_page_has_the_verdict_the_plots_and_each_failures_frame(store, folder, page):
    missed = [scenario(2, index).steps[0] for index in (0, 1)]

    def measure(journal, should_continue):
        (journal.folder / "frames").mkdir()
        for step in missed:
            draw(step.screen).save(journal.frame_path(digest(step.screen)))
        imagined(lambda step: MARKUP if step in missed else right(step))(journal, should_continue)

    frozen(store, folder, setup=replace(SETUP, guest_image=MARKUP), samples=5)
    qualify(store, None, 2, measure)
    page.goto((store.attempt_folder(1) / "report.html").as_uri())

    assert page.locator("h1").inner_text() == "Not qualified: met the thresholds in continuous only"
    assert page.locator("thead").first.inner_text().split() == ["Measure", "on-demand", "periodic", "continuous"]
    assert page.locator("svg polyline").count() == 9
    assert page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)") == [WIDTH, WIDTH]
    assert page.locator("pre").all_inner_texts() == [MARKUP, MARKUP]
