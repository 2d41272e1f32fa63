#pragma once

#include "ui/split/codeview.h"

namespace kc::ui {

// The code through which the application uses the key, and when to deploy it.
class CodePage : public QWidget {
    Q_OBJECT
public:
    explicit CodePage(Instance& instance);

    void setPlan(const SplitPlan& plan);

private:
    FacadeForm form() const { return static_cast<FacadeForm>(m_form->currentIndex()); }
    void generate();

    Instance& m_instance;
    SplitPlan m_plan;
    QComboBox* m_form = new Choice({tr("Follows the marker"), tr("Final: the parts only")});
    Callout* m_advice = new Callout("codeAdvice");
    CodeView* m_code;
};

} // namespace kc::ui
