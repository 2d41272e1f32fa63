#include "ui/split/codepage.h"

#include "core/demo/demo.h"

namespace kc::ui {

CodePage::CodePage(Instance& instance)
    : m_instance(instance)
    , m_code(new CodeView(
          instance, [this](Language language) { return generateFacade(m_plan, language, form()); }, m_form))
{
    m_form->setObjectName("codeForm");
    m_form->setAccessibleName(tr("Form of the code"));
    QVBoxLayout* layout = column({m_advice, m_code});
    layout->setSpacing(Gap);
    layout->setStretch(1, 1);
    setLayout(layout);
    connect(m_form, &QComboBox::currentIndexChanged, this, &CodePage::generate);
}

void CodePage::setPlan(const SplitPlan& plan)
{
    m_plan = plan;
    generate();
}

void CodePage::generate()
{
    m_code->generate();
    if (form() == FacadeForm::Final) {
        m_advice->showCaution(tr("This form uses the parts and never asks for the marker. Deploy it only once the old "
                                 "key is purged, as it cannot follow a rollback."));
        return;
    }
    const QString whatNow = Demo::isDemo(m_instance.profile())
        ? tr("The demo's shop follows the marker already, so you can simply continue.")
        : tr("The job waits under Jobs for as long as you need.");
    m_advice->showNotice(
        tr("Add these files to your application, use the key only through them, and deploy that before the copy. They "
           "follow the marker, a small key by which Keycleave says whether to use the old key or the parts, so nothing "
           "changes until then. %1")
            .arg(whatNow));
}

} // namespace kc::ui
