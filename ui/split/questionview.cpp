#include "ui/split/questionview.h"

namespace kc::ui {

QuestionView::QuestionView(JobController& job)
{
    QHBoxLayout* buttons = row({});
    const auto offer = [&](Question question, const QString& text, const char* objectName, void (*give)(StepOptions&)) {
        QPushButton* button = makeButton(text, objectName);
        buttons->addWidget(button);
        m_answers.emplace(question, button);
        connect(button, &QPushButton::clicked, &job, [&job, give] { job.answer(give); });
    };
    offer(Question::WhichSide, QObject::tr("Keep the source, park the parts"), "keepSource",
          [](StepOptions& options) { options.keep = Side::Source; });
    offer(Question::WhichSide, QObject::tr("Keep the parts, park the source"), "keepParts",
          [](StepOptions& options) { options.keep = Side::Parts; });
    offer(Question::VanishedParts, QObject::tr("Restore them from the source"), "restoreVanished",
          [](StepOptions& options) { options.restoreVanished = true; });
    offer(Question::VanishedParts, QObject::tr("The application emptied them"), "acceptVanished",
          [](StepOptions& options) { options.restoreVanished = false; });
    offer(Question::HasMoved, QObject::tr("The application has moved: go on"), "hasMoved",
          [](StepOptions& options) { options.applicationHasMoved = true; });
    offer(Question::LostMarker, QObject::tr("Restore the marker and go on"), "restoreMarker",
          [](StepOptions& options) { options.restoreMarker = true; });
    buttons->addStretch(1);
    setLayout(buttons);
}

void QuestionView::display(std::optional<Question> question)
{
    for (const auto& [answered, button] : m_answers)
        button->setVisible(answered == question);
    setVisible(question.has_value());
}

} // namespace kc::ui
