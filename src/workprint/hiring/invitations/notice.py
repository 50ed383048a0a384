"""What a candidate is told before they agree. Each sentence must stay true of the recorders."""

from workprint.contract.invitations import NoticeSection, Workplace
from workprint.contract.settings import Settings
from workprint.contract.tasks import Terms


def notice_sections(settings: Settings, terms: Terms, workplace: Workplace) -> list[NoticeSection]:
    recorded, unrecorded = _browser_points() if workplace == "browser" else _desktop_points(terms)
    days = settings.retention_days
    kept = f"is erased {days} days after you finish" if days else "is kept until the hiring team erases it"
    return [
        NoticeSection("What is recorded", recorded),
        NoticeSection("What is not", unrecorded),
        NoticeSection("Using AI", _ai_points(settings, terms, workplace)),
        NoticeSection(
            "Who sees it, and for how long",
            [
                "The hiring team's reviewers and administrators. They can replay your work, and may pass the result "
                "to their own hiring software.",
                "Software runs further tests on your code, and scores how you directed, checked, understood and "
                "debugged it. A person makes the decision: nobody is rejected automatically.",
                f"The record {kept}. You can download it when you finish, and ask the team to erase it at any time.",
            ],
        ),
    ]


def _browser_points() -> tuple[list[str], list[str]]:
    return [
        "Every change that you make to the task's files, with its time, and what you copy and paste in the editor.",
        "Your test runs and their output, and your conversation in the AI panel.",
        "When the workspace's tab is in front and when it is not.",
    ], [
        "Your camera, microphone and screen.",
        "Other tabs, other programs, and anything that you type outside the workspace.",
    ]


def _desktop_points(terms: Terms) -> tuple[list[str], list[str]]:
    recorded = [
        "Every change to the files in the task's folder, to unsaved tabs and to notebook cells, with its time, "
        "what you copy and paste "
        "there, and how many errors the editor shows.",
        "Commands in the editor's terminal and their output, and your conversations with the AI provided.",
        "The name of the program in front, the editor's AI extensions, and when the machine is idle or asleep.",
    ]
    if terms.sites:
        recorded.append(
            "In the separate browser window that opens for the task: the pages that you visit, your searches, text "
            f"that you copy, and your AI chats. The sites allowed there are {', '.join(terms.sites)}."
        )
    return recorded, [
        "Your camera, microphone and screen.",
        "Your own browser, window titles, files outside the task's folder, and what you type in other programs.",
    ]


def _ai_points(settings: Settings, terms: Terms, workplace: Workplace) -> list[str]:
    elsewhere = "Code pasted from anywhere that is not recorded is shown to reviewers as coming from outside."
    if not terms.ai.providers:
        return ["This task is to be done without AI.", elsewhere]
    if not (settings.openai_base_url or settings.anthropic_base_url):
        return ["No AI is built into this task, and using none costs you nothing.", elsewhere]
    where = "in the workspace" if workplace == "browser" else "in the editor that opens"
    return [
        f"You may use the AI {where} as much or as little as you like. Using none costs you nothing.",
        "What you send it, with the file that you attach, goes to the AI provider that the team has chosen.",
        elsewhere,
    ]
