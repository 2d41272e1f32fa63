#pragma once

#include "core/facade/facade.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

namespace kc::ui {

// The code through which the application uses the key, in the language of the user's choice.
class CodePage : public QWidget {
    Q_OBJECT
public:
    explicit CodePage(Instance& instance);

    void setPlan(const SplitPlan& plan);

private:
    void generate();
    void showFile();
    const GeneratedFile& shownFile() const;
    void save();

    Instance& m_instance;
    SplitPlan m_plan;
    std::vector<GeneratedFile> m_files;
    QComboBox* m_language = new Choice;
    QComboBox* m_form = new Choice({tr("Follows the marker"), tr("Final: the parts only")});
    Callout* m_advice = new Callout("codeAdvice");
    QTabBar* m_names = makeTabBar("codeFiles");
    QPlainTextEdit* m_text = makeListing("code", tr("Generated code"));
};

} // namespace kc::ui
