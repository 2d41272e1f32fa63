#pragma once

#include "ui/base/widgets.h"
#include "ui/session/jobcontroller.h"

namespace kc::ui {

// The answers to what a step has asked. Giving one runs the step again.
class QuestionView : public QWidget {
public:
    explicit QuestionView(JobController& job);

    void display(std::optional<Question> question);

private:
    std::multimap<Question, QPushButton*> m_answers;
};

} // namespace kc::ui
