#pragma once

#include <QButtonGroup>
#include <QLabel>

namespace kc::ui {

// Radio buttons, each with a few words on what it means.
class OptionList : public QWidget {
    Q_OBJECT
public:
    struct Option {
        QString title;
        QString explanation;
        bool isAvailable = true;
    };

    // Each button is named after the list and its place in it: "mode0".
    explicit OptionList(const char* objectName);

    void setOptions(const std::vector<Option>& options);
    void setChosen(int index);

signals:
    void chosen(int index); // by the user

private:
    QButtonGroup m_buttons;
};

} // namespace kc::ui
