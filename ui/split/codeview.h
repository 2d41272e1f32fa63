#pragma once

#include "core/facade/facade.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

namespace kc::ui {

// Generated files in the language of the user's choice, to read, copy or save.
class CodeView : public QWidget {
    Q_OBJECT
public:
    using Generator = std::function<std::vector<GeneratedFile>(Language)>;

    // `option` stands beside the choice of language.
    CodeView(Instance& instance, Generator generator, QWidget* option = nullptr);

    void generate();

private:
    GeneratedFile shownFile() const;
    void showFile();
    void save();

    Instance& m_instance;
    Generator m_generator;
    std::vector<GeneratedFile> m_files;
    QComboBox* m_language = new Choice;
    QTabBar* m_names = makeTabBar("codeFiles");
    QPlainTextEdit* m_text = makeListing("code", tr("Generated code"));
};

} // namespace kc::ui
